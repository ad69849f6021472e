"""Kakite (書き手): who wrote this?"""
